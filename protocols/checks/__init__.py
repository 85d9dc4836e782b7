"""The rules that span a protocol's tables, and those that need its study."""
