import pytest

from sentwise.text.language import is_english


@pytest.mark.parametrize(
    "text",
    [
        "Stürze sind im Alter häufig. Wir haben die Wirkung von Sport bei 80 Frauen untersucht.",
        "Les chutes sont fréquentes chez les aînés. Nous avons testé un programme de marche.",
        "Las caídas son frecuentes en los ancianos. Se evaluó un programa de ejercicio.",
        "As quedas são comuns em idosos. Foi avaliado um programa de exercício com 80 mulheres.",
        "Vallen komt vaak voor bij ouderen. Het effect van een oefenprogramma werd onderzocht.",
        "Le cadute sono frequenti negli anziani. Abbiamo valutato un programma di esercizi.",
        "Bu çalışmada yaşlılarda düşme ve egzersiz ile denge arasındaki ilişki incelendi.",
        "Upadki są częste u seniorów. Celem pracy jest ocena, czy ćwiczenia oraz dieta pomagają.",
        "Падения часто встречаются у пожилых людей.",
        "Οι πτώσεις είναι συχνές στους ηλικιωμένους.",
        "老年人跌倒很常见。我们评估了 COVID-19 期间的运动方案。",
        "高齢者の転倒は多い。運動の効果を調べた。",
        "노인의 낙상은 흔하다. 운동의 효과를 조사했다.",
        "Kritieni vecumā notiek bieži, tāpēc pētījām vingrošanas ietekmi sievietēm. " * 4,
    ],
)
def test_other_languages_are_caught(text):
    assert not is_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Kein Text",
        "Falls are common. We tested a walking programme.",
        "TNF-α, IL-1β, IFN-γ, NF-κB, αβγ",
        "De novo variants were found in Los Angeles and La Paz by van der Berg et al.",
        "We studied the herb 黄芪 and the formula 补中益气汤 in a trial of older adults.",
        "falls, balance, exercise, ageing, frailty, " * 10,
    ],
)
def test_english_and_what_is_too_short_to_tell_pass(text):
    assert is_english(text)
