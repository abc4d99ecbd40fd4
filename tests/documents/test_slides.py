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
