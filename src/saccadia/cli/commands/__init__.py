"""One thin module per command: parse, call the library, print."""

# In the order of the help.
JOBS = {
    "Predict gaze": ("demo", "simulate", "animate", "models"),
    "Compare designs": ("report", "serve"),
    "Analyse recordings and score models": ("convert", "regions", "evaluate", "fit", "fetch"),
    "Prepare images and video": ("compress", "crop", "foveate", "export"),
    "Study the two papers": ("reproduce", "learn_filters", "contrast_statistics"),
}
COMMANDS = tuple(command for job in JOBS.values() for command in job)
