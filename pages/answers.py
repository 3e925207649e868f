"""A student's answers to one lesson, and handing them in."""

from dessandbox.lessons import homework
from dessandbox.lessons.files import load_lessons
from dessandbox.server import shell

shell.show_page(lambda screen: homework.fill(screen, load_lessons().lessons))
