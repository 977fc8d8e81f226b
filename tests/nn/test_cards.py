from concurrent.futures import ThreadPoolExecutor, wait

from bakeoff.components.nn.cards import first_free


def test_two_cards_take_two_fits_and_a_third_waits_for_either(tmp_path):
    files = [tmp_path / "a", tmp_path / "b"]

    def fit():
        with first_free(files) as card:
            return card

    with ThreadPoolExecutor() as pool, first_free(files) as first:
        with first_free(files) as second:
            third = pool.submit(fit)
            assert not wait([third], timeout=0.5).done
        assert (first, second, third.result()) == (0, 1, 1)
