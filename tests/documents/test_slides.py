import io

import pptx
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE


def test_a_slide_has_its_masters_bullets_its_groups_and_its_charts_values(lines):
    deck, data, values = pptx.Presentation(), io.BytesIO(), CategoryChartData()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Fleet", "Punts\nGigs"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 5 * 10**6, 9, 9).text = "All are wood."
    values.categories = "May", "June"
    values.add_series("Trips", (12, 30))
    slide.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 6 * 10**6, 9, 9, values)
    deck.save(data)
    assert lines("a.pptx", data.getvalue()) == [
        *["Fleet", "- Punts", "- Gigs", "All are wood."],
        *["May; Trips: 12", "June; Trips: 30"],
    ]


def test_a_comparison_is_read_one_side_after_the_other(lines):
    deck, data = pptx.Presentation(), io.BytesIO()
    texts = ["Boats", "Punt", "Six seats", "Gig", "Four seats"]
    places = deck.slides.add_slide(deck.slide_layouts.get_by_name("Comparison")).placeholders
    for place, text in zip(places, texts, strict=True):
        place.text = text
    deck.save(data)
    assert [line.removeprefix("- ") for line in lines("a.pptx", data.getvalue())] == texts
