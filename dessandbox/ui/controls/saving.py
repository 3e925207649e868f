def offer(scene: object, staging: object) -> None:
    pass
