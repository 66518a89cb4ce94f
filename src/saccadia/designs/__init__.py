"""Web pages, SVG drawings and PDF documents as pixels, with the parts that they are made of."""
