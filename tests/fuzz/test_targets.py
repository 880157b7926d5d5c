"""Keeps the fuzz targets working, without Atheris."""

from random import Random

import pytest

from tests.fuzz.mutation import mutated
from tests.fuzz.seeds import seeds_for
from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_parser_takes_its_seeds_and_a_few_mutations(name):
    seeds, random = seeds_for(name), Random(name)
    # The first seeds do not depend on the shared data, so every checkout gets the same mutations.
    mutations = [mutated(seeds[0], random, seeds[0]) for _ in range(15)]
    for data in (b"", *seeds, *mutations):
        TARGETS[name](data)
