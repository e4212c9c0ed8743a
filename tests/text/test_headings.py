import pytest

from sentwise.text.headings import allowed_roles


@pytest.mark.parametrize(
    "expected",
    [
        {"BACKGROUND": "b", "AIM": "o", "METHODS": "m", "RESULTS": "r", "CONCLUSION(S)": "c"},
        {"Introduction": "bo", "Methods and results": "mr", "Conclusions": "c"},
        {"Objective": "bo", "Main outcome measures": "m", "Results": "r", "Discussion": "c"},
        {"Aim": "bo", "Design": "m", "Results": "r", "Discussion": "rc", "Conclusion": "c"},
        {"Background": "bom", "Results": "mr", "Conclusions": "c", "Trial registration": "x"},
        {"Purpose": "bo", "Methods": "m", "Findings": "rc", "Funding": "x"},
        {"Purpose": "bo", "Design/methodology/approach": "m", "Findings": "r", "Originality": "c"},
        {"Importance": "b", "Aim": "o", "Setting": "m", "Results": "r", "Significance": "c"},
        {"Aim": "bo", "Design": "m", "Outcomes": "m", "Results": "r", "Lessons": "c"},
        {"Background": "bom", "Case presentation": "bomr", "Conclusion": "rc"},
        {"Background": "bomrc"},
        {"Tweetable abstract": "", "": ""},
        {},
    ],
)
def test_a_heading_allows_its_roles_and_those_that_have_no_heading(expected):
    letters = [
        "".join("x" if role == "other" else role[0] for role in roles)
        for roles in allowed_roles(list(expected))
    ]
    assert letters == list(expected.values())
