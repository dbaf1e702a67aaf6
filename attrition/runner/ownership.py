from attrition.store.ownership import is_ours

__all__ = ["is_ours"]
