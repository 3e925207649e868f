"""What the pages share: settings in the URL, caches, widgets and lessons."""
