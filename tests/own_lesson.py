"""A small lesson with a prediction, a goal and an open question."""

LESSON = """format = 2
title = "Lines <b>"
about = "A small lesson."

[[step]]
title = "One line"
page = "explore"
settings = { data = "circles", rows = 200, size = 5, method = "best" }
look = "The best line gets {accuracy:.0%}."
question = "And OLA?"
choices = ["Less", "=More"]
correct = "=More"
then = { method = "ola" }
answer = "It gets {accuracy:.0%}."

[[step]]
title = "Too many neighbours"
page = "explore"
settings = { data = "circles", rows = 200, size = 8, method = "ola", k = 3 }
look = "OLA gets {accuracy:.0%}."
task = "Drag k until it gets under 80%."
invites = ["k"]
goal = ["accuracy < 0.8"]
live = "At k = {k} it gets {accuracy:.0%}."
then = { k = 40 }
answer = "It gets {accuracy:.0%}."

[[step]]
title = "Errors"
page = "chains"
settings = { data = "circles", rows = 200, size = 5, chains_view = "labels" }
look = "The mean correlation is {correlation:.2f}."
question = "Why?"
"""


def write_lesson(folder):
    (path := folder / "lines.toml").write_text(LESSON, "utf-8")
    return path
