"""What fills the pages about lessons."""

from dessandbox.lessons import homework, index
from dessandbox.lessons.files import load_lessons
from dessandbox.screens.pages import Fill

FILLS: dict[str, Fill] = {
    "lessons": index.fill,
    homework.PAGE: lambda screen: homework.fill(screen, load_lessons().lessons),
}
