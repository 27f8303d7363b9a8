"""Draw docs/images/demo.svg: the forecast of `enuf demo`, with the measured truth on it."""

from dataclasses import replace
from pathlib import Path

import enuf
from enuf.report.charts import COLOURS, draw, to_svg

METRIC = "cross_entropy"
OUTPUT = Path(__file__).parents[1] / "docs" / "images" / "demo.svg"


def main():
    demo = enuf.demo()
    pilot, whole = demo.pilot, demo.whole
    metric, measured = pilot.metrics[METRIC], whole.metrics[METRIC]
    truth = [(p.instances, p.value) for p in measured.curve if p.instances > pilot.instances]
    truth.append((whole.instances, measured.now))
    (ahead,) = metric.forecast
    band = (*(each for each in metric.band if each.instances < ahead.instances), ahead)
    shown = replace(pilot, metrics={METRIC: replace(metric, band=band)})

    def paint(axes):
        draw(axes, shown, METRIC)
        axes.plot(*zip(*truth, strict=True), "D", color=COLOURS["target"], ms=4.5, label="truth")
        labels = {
            "measured": f"measured on {pilot.documents} speeches",
            "forecast": "forecast from those",
            "90% interval": "90% interval",
            "truth": f"truth, from all {whole.documents}",
        }
        handles, names = axes.get_legend_handles_labels()
        axes.legend(handles, [labels[name] for name in names], frameon=False, loc="lower left")
        axes.set_ylabel("trigram cross-entropy")
        axes.grid(visible=False)

    OUTPUT.parent.mkdir(exist_ok=True)
    OUTPUT.write_text(to_svg(paint, 480, 270) + "\n", "utf-8")
    print(
        f"{OUTPUT.name}: forecast {ahead.value:.2f} bits ({ahead.low:.2f} to {ahead.high:.2f}), "
        f"truth {measured.now:.2f}"
    )


if __name__ == "__main__":
    main()
