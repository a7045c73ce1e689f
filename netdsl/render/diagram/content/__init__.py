"""What a diagram shows: which neurons and links, their state in each frame, and their text."""
