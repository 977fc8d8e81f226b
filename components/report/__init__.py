"""What people read: the leaderboard, the HTML report and the Data Docs."""
