"""The live page: a model's text beside its diagram and plots, learning as one watches.

page                      takes a message and gives a frame; it knows nothing of sockets
documents, playback       its state: the texts, and the training with its timeline
controls, inspector,      its parts, as HTML
  editor, network, plots
server, widget            carry messages and frames, for a browser and for Jupyter
web/                      the script, which shows frames and sends events, and the style sheet
"""
