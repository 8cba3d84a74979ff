"""The message protocol between an explorer and a page, and its Jupyter transport."""
