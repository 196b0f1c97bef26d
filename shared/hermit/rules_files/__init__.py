"""Reading rules files into memories, and writing memories out as Markdown."""
