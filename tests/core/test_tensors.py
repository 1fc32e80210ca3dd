import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from explorer.core.errors import InputError
from explorer.core.tensors import safetensors_of

TYPES = st.sampled_from(["?", "i1", "u1", "<i2", ">u2", "i4", "u4", "i8", "u8", "f2", ">f4", "f8"])
ARRAYS = arrays.arrays(TYPES, arrays.array_shapes(min_dims=0, min_side=0, max_side=3))


@given(st.dictionaries(st.text(max_size=3), ARRAYS | ARRAYS.map(np.transpose), max_size=4))
def test_the_library_reads_what_is_written(tensors):
    read = safetensors.numpy.load(b"".join(safetensors_of(tensors)))
    assert read.keys() == tensors.keys()
    for name, array in tensors.items():
        assert (read[name].shape, read[name].dtype.name) == (array.shape, array.dtype.name)
        np.testing.assert_array_equal(read[name], array)


@pytest.mark.parametrize(
    "tensors",
    [{"w": [1.0]}, {"w": np.array(["text"])}, {1: np.ones(1)}, {"__metadata__": np.ones(1)}],
)
def test_what_could_not_be_read_back_is_refused(tensors):
    with pytest.raises(InputError):
        safetensors_of(tensors)
