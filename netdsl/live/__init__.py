"""The live page: a model's text beside its diagram and plots, learning as one watches.

page                                    takes a message and gives a frame; it knows nothing of sockets
actions, hands, knobs                   what clicks, drags and sliders do
documents                               the texts and their files
bench, playback, timeline, pace         a model with its changes by hand; its run; going back; the speed
snapshot, recall                        the network's numbers at this moment; how the shown pattern settles
compiling                               compiles in the background
view, bars, editor, inspector, exports  the parts of the page, as HTML
network, svg                            the diagram, from a Scene
plots                                   chooses among the plots, which are drawn on `axes` or as a `mosaic`:
    plane, tiles, surface, curves, settling, sequence, windows, inside
markup, elements                        escaped HTML; buttons, sliders and notices
server, widget, bundle                  carry messages and frames, for a browser and for Jupyter
web/                                    the script, which shows frames and sends events; the style sheet
"""
