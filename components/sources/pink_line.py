"""The `pink-line` example: Bangkok's Pink Line, with simulated tourists.

The stations, the attractions and their order are Table 1 of Ritthipakdee and Leenawong (2025),
which is CC BY 4.0. The categories are model-labelled. The paper publishes no ratings, so the
tourists, all times and all attributes are simulated.
"""

import numpy as np
import pandas as pd

TOURISTS = 600
# Each category's usual stay in minutes, and its opening hours.
CATEGORIES = {
    "nature": (75, "06:00", "19:00"),
    "cultural": (45, "08:00", "17:00"),
    "historical": (60, "09:00", "16:30"),
    "industrial": (90, "10:00", "18:00"),
    "shopping": (75, "10:00", "21:00"),
}
LINE = {
    "Nonthaburi Civic Center": {"Makutromsaran Park": "nature"},
    "Khae Rai": {"Wat Khema Phirataram Ratchaworawihan": "historical"},
    "Sanambin Nam": {"Khae Nok Temple": "cultural"},
    "Samakkhi": {"Mumtas Thai Cuisine": "cultural"},
    "Royal Irrigation Department": {"Wat Chonprathan Rangsarit Phra Aram Luang": "cultural"},
    "Yaek Pak Kret": {"Pakkret Old Waterfront Market": "historical"},
    "Pak Kret Bypass": {"The Church of Jesus Christ of Latter-day Saints": "cultural"},
    "Chaeng Watthana-Pak Kret 28": {"Central Chaengwattana": "shopping"},
    "Si Rat": {"Wat Phasuk Maneechak": "cultural"},
    "Mueang Thong Thani": {"Impact Arena, Exhibition and Convention Center": "industrial"},
    "Chaeng Watthana 14": {"Good Thingz Happen, Lifestyle Café": "shopping"},
    "Government Complex": {"Chaengwattana Horse Club": "nature"},
    "National Telecom": {"The Administrative Court Museum": "historical"},
    "Lak Si": {"Wat Lak Si": "cultural"},
    "Rajabhat Phranakhon": {"Thai Teacher Training Museum": "historical"},
    "Wat Phra Sri Mahathat": {"Bangkhen Camp Food": "shopping"},
    "Ram Inthra 3": {"Ramintra Sport Center": "nature"},
    "Lat Pla Khao": {"Wat Lat Pla Khao": "cultural"},
    "Ram Inthra Kor Mor 4": {"Wat Trai Rattanaram": "cultural"},
    "Maiyalap": {"Ease Park": "shopping"},
    "Vacharaphol": {"Plearnary Mall": "shopping"},
    "Ram Inthra Kor Mor 6": {"9 Salads Restaurant": "nature"},
    "Khu Bon": {"Wat Khubon": "cultural"},
    "Ram Inthra Kor Mor 9": {"The Alley Ramindra": "shopping"},
    "Outer Ring Road Ram Inthra": {
        "Fo Guang Shan Temple": "cultural",
        "Fashion Island": "shopping",
    },
    "Nopparat": {"Siam Amazing Park": "nature"},
    "Bang Chan": {"Wat Rat Satthatham (Bangchan)": "historical"},
    "Setthabutbamphen": {"Kwan-Riam Floating Market": "cultural"},
    "Min Buri Market": {"Min Buri Local Museum": "historical"},
    "Min Buri": {"Minoburi": "industrial"},
}


def stations() -> pd.DataFrame:
    codes = [f"PK{number + 1:02}" for number in range(len(LINE))]
    minutes = np.random.default_rng(0).integers(2, 4, len(LINE))
    return pd.DataFrame({"code": codes, "name": list(LINE), "minutes": minutes})


def places() -> pd.DataFrame:
    rows = [
        (name, category, code, *CATEGORIES[category])
        for code, nearby in zip(stations()["code"], LINE.values(), strict=True)
        for name, category in nearby.items()
    ]
    table = pd.DataFrame(rows, columns=["name", "category", "station", "stay", "opens", "closes"])
    table.insert(0, "place", [f"A{number + 1:02}" for number in table.index])
    random = np.random.default_rng(1)
    table["stay"] += random.choice([-15, 0, 15], len(table))
    influencers, likes = random.uniform(0.1, 1, (2, len(table))).round(2)
    return table.assign(
        walk=random.integers(3, 15, len(table)), influencers=influencers, likes=likes
    )


def tourists() -> pd.DataFrame:
    random = np.random.default_rng(2)
    return pd.DataFrame(
        {
            "tourist": [f"U{number + 1}" for number in range(TOURISTS)],
            "age": random.integers(18, 75, TOURISTS),
            "party": random.choice(["alone", "couple", "family", "friends"], TOURISTS),
        }
    )


def ratings() -> pd.DataFrame:
    """The paper's wide table, from 0 to 1. Tourists go more to what they like."""
    random, people, table = np.random.default_rng(3), tourists(), places()
    tastes = pd.DataFrame(random.normal(size=(TOURISTS, len(CATEGORIES))), columns=list(CATEGORIES))
    tastes["historical"] += (people["age"] - 45) / 20
    tastes["nature"] += people["party"] == "family"
    tastes["shopping"] += people["party"] == "friends"
    appeal = tastes[table["category"]].to_numpy() + (table["likes"] - table["walk"] / 15).to_numpy()
    keenness = random.uniform(0.05, 0.8, (TOURISTS, 1))
    visited = random.random(appeal.shape) < keenness / (1 + np.exp(-appeal))
    scores = (0.55 + 0.15 * appeal + random.normal(0, 0.08, appeal.shape)).clip(0, 1).round(2)
    return people[["tourist"]].join(pd.DataFrame(scores, columns=table["place"]).where(visited))
