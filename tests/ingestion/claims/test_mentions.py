import pytest

from lotcause.ingestion.claims.prose.mentions import NameFinder
from lotcause.ingestion.claims.prose.words import normalised
from lotcause.schema.plant import Plant, Step
from lotcause.schema.plant_file import read_plant


def names_in(plant, text):
    return [name for found in NameFinder(plant).find(normalised(text)) for name in found.names]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("SPEED_3", "SPEED_3"),
        ("F3 speed", "SPEED_3"),
        ("the third stand's speed", "SPEED_3"),
        ("the speed of stand no. 3", "SPEED_3"),
        ("speed at the last stand", "SPEED_4"),
        ("F3 sped", "SPEED_3"),
        ("3号机架速度", "SPEED_3"),
        ("第三机架的轧制速度", "SPEED_3"),
        ("F2 roll gap", "SCREW_DOWN_2"),
        ("screwdown #2", "SCREW_DOWN_2"),
        ("F2 and F4 speeds", "SPEED_2 SPEED_4"),
        ("force on F1-F3", "ROLL_FORCE_1 ROLL_FORCE_2 ROLL_FORCE_3"),
        ("F2 speed and roll force", "SPEED_2 ROLL_FORCE_2"),
        ("speed on F2 and F4 roll force", "SPEED_2 ROLL_FORCE_4"),
        ("thickness", "EXIT_THICKNESS"),
        ("thickness of the bar", "BAR_THICKNESS"),
        ("exit temprature", "EXIT_TEMP"),
        ("c-content and red rust", "CARBON scale"),
        ("含C量", "CARBON"),
        ("speed on F2 - 4 coils", "SPEED_2"),
        ("speed is the number one cause", ""),
        ("speed", ""),
        ("F9 speed", ""),
        ("speed 3% low", ""),
        ("furnace temperature", ""),
        ("coiling temperature", ""),
        ("the thickness gauge", ""),
        ("EXIT_THICKNESS_max", ""),
    ],
)
def test_loose_names(history, text, names):
    assert names_in(history.plant, text) == names.split()


def test_a_number_may_come_from_the_step_or_from_a_prefix():
    steps = [Step(name="zone 1", settings="heat"), Step(name="oven", settings=["Z1_FAN", "Z2_FAN"])]
    plant = Plant(name="oven", batch="lot", steps=steps)
    assert names_in(plant, "zone 1 heater") == ["heat"]
    assert names_in(plant, "zone 2 heater") == []
    assert names_in(plant, "Z1 and Z2 fans") == ["Z1_FAN", "Z2_FAN"]


@pytest.mark.parametrize("folder", ["mill", "reactor", "chamber", "pharma"])
def test_every_name_of_the_reference_plants_finds_itself(reference_data, folder):
    plant = read_plant(reference_data / folder / "plant.toml")
    finder = NameFinder(plant)
    for name in plant.spellings:
        found = finder.find(normalised(f"It was {name}, we think."))
        assert [mention.names for mention in found] == [(name,)]
