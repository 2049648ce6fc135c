from pathlib import Path


class Sample:
    def __init__(self, *values: int) -> None:
        self.values = values

    def size(self) -> int:
        return len(self.values)


def test_size() -> None:
    assert Sample(2, 4, 9).size() == 3


def test_known_failure(tmp_path: Path) -> None:
    print("writing to", tmp_path)
    assert Sample().size() == 1
