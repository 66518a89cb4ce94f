"""One thin module per command: parse, call the library, print."""

# In the order of the help.
COMMANDS = (
    *("demo", "simulate", "models", "report", "serve", "animate", "foveate", "compress", "crop"),
    *("convert", "regions", "fetch", "evaluate", "fit", "export"),
    *("learn_filters", "contrast_statistics", "reproduce"),
)
