"""A screen is a function of its link: words, numbers, controls and pictures, for any host to show."""
