import pytest


@pytest.fixture
def tiny_search(monkeypatch, tiny_blocks):
    """With tiny blocks, a search also pauses every few patterns."""
    from fpdist.sequences import partition, searcher

    monkeypatch.setattr(searcher, "PATTERNS_AT_ONCE", 3)
    monkeypatch.setattr(searcher, "BLOCK_ITEMS", 8)
    monkeypatch.setattr(partition, "WORK_PER_GROUP", 5)
    monkeypatch.setattr("fpdist.sequences.top_k.PATIENCE", 2)
