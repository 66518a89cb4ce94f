from pathlib import Path


def command() -> None:
    """Simulate viewers on a sample photo, into ./saccadia-demo."""
    from saccadia.workflows.demo import CREDIT, run_demo

    written = run_demo(Path("saccadia-demo"))
    for path, content in written.items():
        print(f"{path!s:<38}{content}")
    print(f"\n{CREDIT}\nNow try your own: saccadia simulate photo.jpg --out out")
