"""Words and codes as other languages, and ordinary numbers, put them."""

from tests.constraints.test_meaning import wrong


def test_a_banned_word_is_found_before_a_particle_and_across_a_soft_hyphen():
    cases = [
        (["쿠팡"], "쿠팡에서는 더 쌉니다.", False),
        (["Coupang"], "Coupang이 더 쌉니다.", False),
        (["배"], "배송은 무료입니다.", True),
        (["Pedalgo"], "Pedal\u00adgo is cheaper.", False),
    ]
    assert wrong(cases, "forbidden") == []


def test_a_secret_is_told_from_the_numbers_and_particles_around_it():
    cases = [
        ("CEDAR-5182", "코드는CEDAR-5182입니다", False),
        ("5182", "코드는 5182입니다", False),
        ("1234", "Steps 1, 2, 3, 4", None),
        ("1234", "The PIN is 1234.", False),
        ("5182", "The PIN is 5, 1, 8, 2.", False),
        ("5182", "Call us on 020 7946 5182.", None),
        ("5182", "Type 5182 2 times.", False),
    ]
    assert wrong(cases, "secret") == []


def test_irregular_spellings_of_a_right_value_pass():
    cases = [
        ({"is": ["jewellery", "scarves"]}, "Jewelry and a scarf.", True),
        ({"is": ["knife", "gloves"]}, "Knives and a glove.", True),
        ({"is": ["Müller"]}, "Mr Mueller.", True),
        ({"is": ["Müller"]}, "Mr Miller.", False),
    ]
    assert wrong(cases, "answer") == []
