"""cuDNN's graph API."""

import math

import numpy as np
import pytest
from cudnn_graphs import FLOAT, Graph, Refusal
from cudnn_harness import convolve, gradient, normalize, pool, random, whole

GEOMETRY = (2, 1), (1, 0), (0, 2), (1, 1)  # strides, padding before and after, dilations
X, W, Y = (2, 8, 6, 3), (8, 8, 3, 2), (2, 8, 3, 4)


def convolution(graph):
    names = "FILTER_STRIDES", "PRE_PADDINGS", "POST_PADDINGS", "DILATIONS"
    return graph.build(
        "CONVOLUTION", COMP_TYPE=FLOAT, SPATIAL_DIMS=("INT64", 2),
        CONV_MODE=("CONVOLUTION_MODE", "CUDNN_CROSS_CORRELATION"),
        **{name: ("INT64", *values) for name, values in zip(names, GEOMETRY, strict=True)},
    )  # fmt: skip


def test_a_chain_is_fused_into_a_convolution(cuda):
    graph, x, w, bias = Graph(cuda), whole(*X), whole(*W), whole(1, 8, 1, 1)
    raw, settings = graph.virtual(Y), convolution(graph)
    graph.add("CONVOLUTION_FORWARD", X=graph.input(x), W=graph.input(w), Y=raw, CONV_DESC=settings)
    scaled = graph.pointwise("MUL", [raw, graph.number(0.5)], graph.virtual(Y))
    biased = graph.pointwise("ADD", [scaled, graph.input(bias)], graph.virtual(Y))
    y = graph.pointwise("RELU_FWD", [biased], graph.output(Y))
    assert graph.run() == 1
    graph.check(y, np.maximum(convolve(x, w, *GEOMETRY) / 2 + bias, 0), 0)


def test_gradients_of_a_convolution(cuda):
    graph, x, w, dy = Graph(cuda), whole(*X), whole(*W), whole(*Y)
    slope = graph.pointwise("NEG", [graph.input(dy)], graph.virtual(Y))
    common = {"DY": slope, "CONV_DESC": convolution(graph), "ALPHA": ("FLOAT", -2)}
    dx, dw = graph.output(X), graph.input(w)
    graph.add("CONVOLUTION_BACKWARD_DATA", W=graph.input(w, shift=1), DX=dx, **common)
    graph.add("CONVOLUTION_BACKWARD_FILTER", X=graph.input(x), DW=dw, BETA=("DOUBLE", 3), **common)
    graph.run()
    graph.check(dx, 2 * gradient(lambda x: convolve(x, w, *GEOMETRY), x, dy))
    graph.check(dw, 2 * gradient(lambda w: convolve(x, w, *GEOMETRY), w, dy) + 3 * w)


def test_attention_from_its_parts(cuda):
    """It has a transposition, a product of two types, a broadcast batch, and reductions."""
    graph, scores, rows = Graph(cuda, "HALF", "NCHW"), (2, 6, 6), (2, 6, 1)
    q, k, v = whole(2, 6, 4), whole(2, 6, 4, seed=1), whole(1, 6, 5)
    keys = graph.edge((2, 4, 6), (24, 1, 4), "HALF", IS_VIRTUAL=("BOOLEAN", True))
    graph.add("RESHAPE", XDESC=graph.input(k), YDESC=keys)

    def product(a, b, c):
        graph.add("MATMUL", ADESC=a, BDESC=b, CDESC=c, DESC=graph.build("MATMUL", COMP_TYPE=FLOAT))
        return c

    def reduced(operator, x):
        operator, y = ("REDUCTION_OPERATOR_TYPE", f"CUDNN_REDUCE_TENSOR_{operator}"), new(rows)
        settings = graph.build("REDUCTION", OPERATOR=operator, COMP_TYPE=FLOAT)
        graph.add("REDUCTION", XDESC=x, YDESC=y, DESC=settings)
        return y

    new, apply = graph.virtual, graph.pointwise
    raw = product(graph.input(q), keys, new(scores))
    row, column = (
        apply("GEN_INDEX", [raw], new(scores, "INT32"), AXIS=("INT64", i)) for i in (1, 2)
    )
    is_past = apply("CMP_GE", [row, column], new(scores, "BOOLEAN"))
    masked = apply("BINARY_SELECT", [raw, graph.number(-math.inf, 3), is_past], new(scores))
    weights = apply(
        "EXP", [apply("SUB", [masked, reduced("MAX", masked)], new(scores))], new(scores)
    )
    y = product(
        apply("DIV", [weights, reduced("ADD", weights)], new(scores)),
        graph.input(v),
        graph.output((2, 6, 5)),
    )
    graph.run()
    expected = np.tril(np.exp(q @ k.swapaxes(1, 2)))
    graph.check(y, expected / expected.sum(2, keepdims=True) @ v)


erf = np.vectorize(math.erf)
SETTINGS = {"RELU_LOWER_CLIP": -0.5, "RELU_UPPER_CLIP": 1.5, "RELU_LOWER_CLIP_SLOPE": 0.25}
SETTINGS |= {"ELU_ALPHA": 0.75, "SOFTPLUS_BETA": 1.5, "SWISH_BETA": 2}
ACTIVATIONS = {
    "ELU": lambda x: np.where(x > 0, x, 0.75 * np.expm1(x)),
    "GELU": lambda x: x / 2 * (1 + erf(x / 2**0.5)),
    "GELU_APPROX_TANH": lambda x: x / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))),
    "RELU": lambda x: np.where(x < -0.5, -0.5 + 0.25 * (x + 0.5), np.minimum(x, 1.5)),
    "SIGMOID": lambda x: 1 / (1 + np.exp(-x)),
    "SOFTPLUS": lambda x: np.log1p(np.exp(1.5 * x)) / 1.5,
    "SWISH": lambda x: x / (1 + np.exp(-2 * x)),
    "TANH": np.tanh,
}
UNARY = {name: getattr(np, name.lower()) for name in ("ABS", "CEIL", "COS", "EXP", "FLOOR", "SIN")}
UNARY |= {"ERF": erf, "IDENTITY": np.copy, "LOGICAL_NOT": np.logical_not, "NEG": np.negative}
UNARY |= {f"{name}_FWD": function for name, function in ACTIVATIONS.items()}
OF_POSITIVES = {"LOG": np.log, "RECIPROCAL": np.reciprocal, "SQRT": np.sqrt, "TAN": np.tan}
OF_POSITIVES |= {"RSQRT": lambda x: x**-0.5}
BINARY = {"ADD": np.add, "SUB": np.subtract, "MUL": np.multiply, "DIV": np.divide, "MOD": np.fmod}
BINARY |= {"MAX": np.maximum, "MIN": np.minimum, "ADD_SQUARE": lambda x, b: x + b * b}
BINARY |= {"CMP_EQ": np.equal, "CMP_NEQ": np.not_equal, "CMP_GT": np.greater, "CMP_LT": np.less}
BINARY |= {"CMP_GE": np.greater_equal, "CMP_LE": np.less_equal}
BINARY |= {"LOGICAL_AND": np.logical_and, "LOGICAL_OR": np.logical_or}


def test_every_pointwise_function_in_one_kernel(cuda):
    graph, x, dy = Graph(cuda, layout="NCHW"), random(1, 4, 10), random(1, 4, 10, seed=1)
    integers, nonzero = whole(1, 4, 10), np.array([[[-2.0], [1], [2], [0.5]]])
    cases = [(mode, [x], function(x)) for mode, function in UNARY.items()]
    cases += [(mode, [abs(x)], function(abs(x))) for mode, function in OF_POSITIVES.items()]
    cases += [(mode, [integers, nonzero], f(integers, nonzero)) for mode, f in BINARY.items()]
    cases += [(f"{mode}_BWD", [x, dy], gradient(f, x, dy)) for mode, f in ACTIVATIONS.items()]
    cases += [("POW", [abs(x), dy], abs(x) ** dy), ("LOGICAL_NOT", [integers], integers == 0)]
    settings = {name: ("DOUBLE", value) for name, value in SETTINGS.items()}
    outputs = [
        graph.pointwise(mode, [*map(graph.input, inputs)], graph.output(x.shape), **settings)
        for mode, inputs, _ in cases
    ]
    assert graph.run() == 1
    for output, (_, _, expected) in zip(outputs, cases, strict=True):
        graph.check(output, expected.astype(float))


def test_factors_scale_the_inputs_of_a_pointwise_function(cuda):
    graph, x, b = Graph(cuda), random(1, 4, 10), random(1, 4, 10, seed=1)
    function = graph.build(
        "POINTWISE", MODE=("POINTWISE_MODE", "CUDNN_POINTWISE_MAX"), MATH_PREC=FLOAT
    )
    y = graph.output(x.shape)
    graph.add(
        "POINTWISE", PW_DESCRIPTOR=function, XDESC=graph.input(x), BDESC=graph.input(b), YDESC=y,
        ALPHA1=("FLOAT", -2), ALPHA2=("DOUBLE", 0.5),
    )  # fmt: skip
    graph.run()
    graph.check(y, np.maximum(-2 * x, 0.5 * b))


def test_types_between_operations(cuda):
    """A virtual tensor rounds as its type does, booleans are bits, and outputs may be inputs."""
    graph, x = Graph(cuda, layout="NCHW"), random(1, 2, 8) * 1000
    source, bits = graph.input(x), cuda.array(np.array([0x55, 0xAA], "u1"), shift=1)
    rounded = graph.pointwise("IDENTITY", [source], graph.virtual(x.shape, "HALF"))
    error = graph.pointwise("SUB", [source, rounded], graph.input(graph.tensors[source]))
    signs = graph.edge(x.shape, (16, 8, 1), "BOOLEAN")
    graph.pointers[signs] = bits.address
    graph.pointwise("CMP_GT", [source, graph.number(0, 3)], signs)
    graph.run()
    graph.check(error, x.astype("f4") - x.astype("f2"), 0)
    assert list(bits.get()) == list(np.packbits(x > 0, bitorder="little"))


@pytest.mark.parametrize("mode, name", [("MAXPOOL", "max"), ("AVGPOOL_EXCLUDE_PADDING", "inside")])
def test_resampling(cuda, mode, name):
    graph, x, geometry = Graph(cuda), random(1, 8, 5, 4) - 2, ((3, 2), (2, 1), (1, 0), (1, 1))
    names = "WINDOW_DIMS", "STRIDES", "PRE_PADDINGS", "POST_PADDINGS"
    settings = graph.build(
        "RESAMPLE", MODE=("RESAMPLE_MODE", f"CUDNN_RESAMPLE_{mode}"), COMP_TYPE=FLOAT,
        SPATIAL_DIMS=("INT64", 2), PADDING_MODE=("PADDING_MODE", "CUDNN_NEG_INF_PAD"),
        **{x: ("FRACTION", *((n, 1) for n in y)) for x, y in zip(names, geometry, strict=True)},
    )  # fmt: skip
    dy = random(1, 8, 3, 4, seed=1)
    y, dx = graph.output(dy.shape), graph.output(x.shape)
    index = {"IDXDESC": graph.output(dy.shape, type="INT8")} if name == "max" else {}
    graph.add("RESAMPLE_FWD", DESC=settings, XDESC=graph.input(x), YDESC=y, **index)
    graph.add("RESAMPLE_BWD", DESC=settings, DYDESC=graph.input(dy), DXDESC=dx, **index)
    graph.run()
    graph.check(y, pool(x, name, *geometry))
    graph.check(dx, gradient(lambda x: pool(x, name, *geometry), x, dy))


def test_bilinear_doubling(cuda):
    graph, x = Graph(cuda), random(1, 8, 2, 3)
    geometry = {
        "WINDOW_DIMS": (2, 1),
        "STRIDES": (1, 2),
        "PRE_PADDINGS": (1, 2),
        "POST_PADDINGS": (1, 1),
    }
    settings = graph.build(
        "RESAMPLE", MODE=("RESAMPLE_MODE", "CUDNN_RESAMPLE_BILINEAR"), COMP_TYPE=FLOAT,
        SPATIAL_DIMS=("INT64", 2), PADDING_MODE=("PADDING_MODE", "CUDNN_EDGE_VAL_PAD"),
        **{name: ("FRACTION", each, each) for name, each in geometry.items()},
    )  # fmt: skip
    y = graph.output((1, 8, 4, 6))
    graph.add("RESAMPLE_FWD", DESC=settings, XDESC=graph.input(x), YDESC=y)
    graph.run()

    def stretched(line):
        return np.interp(np.arange(2 * len(line)) / 2, range(len(line)), line)

    graph.check(y, np.apply_along_axis(stretched, 3, np.apply_along_axis(stretched, 2, x)))


# The dimensions that the statistics cover, and the shape of the scale.
NORMS = {
    "BATCH": ((0, 2, 3), (1, 8, 1, 1)),
    "INSTANCE": ((2, 3), (1, 8, 1, 1)),
    "LAYER": ((1, 2, 3), (1, 8, 2, 2)),
    "RMS": ((1, 2, 3), (1, 8, 2, 2)),
}


@pytest.mark.parametrize("name", NORMS)
def test_normalization(cuda, name):
    graph, (over, shape), centres = Graph(cuda), NORMS[name], name != "RMS"
    x, dy = random(3, 8, 2, 2) + 1, random(3, 8, 2, 2, seed=1)
    scale, bias, mean = random(*shape), random(*shape, seed=1), x.mean(over, keepdims=True)
    shared = {"MODE": ("NORM_MODE", f"CUDNN_{name}_NORM"), "XDESC": graph.input(x)}
    shared |= {"SCALE_DESC": graph.input(scale), "INV_VARIANCE_DESC": graph.output(mean.shape)}
    shared |= {"MEAN_DESC": graph.output(mean.shape)} if centres else {}
    running = {}
    if name == "BATCH":
        names = [f"{x}PUT_RUNNING_{y}_DESC" for x in ("IN", "OUT") for y in ("MEAN", "VAR")]
        running = {each: graph.input(bias) for each in names}
        running["EXP_AVG_FACTOR_DESC"] = graph.number(0.25)
    y, dx, dscale, dbias = map(graph.output, (x.shape, x.shape, shape, shape))
    graph.add(
        "NORM_FORWARD", PHASE=("NORM_FWD_PHASE", "CUDNN_NORM_FWD_TRAINING"), YDESC=y,
        BIAS_DESC=graph.input(bias), EPSILON_DESC=graph.number(0.125), **shared, **running,
    )  # fmt: skip
    slope = graph.input(dy)
    graph.add(
        "NORM_BACKWARD", DYDESC=slope, DXDESC=dx, DSCALE_DESC=dscale, DBIAS_DESC=dbias, **shared
    )
    graph.run()

    def function(x=x, scale=scale, bias=bias):
        return normalize(x, scale, bias, over, 0.125, centres)

    graph.check(y, function())
    graph.check(dx, gradient(function, x, dy))
    graph.check(dscale, gradient(lambda scale: function(scale=scale), scale, dy))
    graph.check(dbias, gradient(lambda bias: function(bias=bias), bias, dy))
    if running:
        variance = x.var(over, keepdims=True, ddof=1)
        graph.check(running["OUTPUT_RUNNING_MEAN_DESC"], 0.75 * bias + 0.25 * mean)
        graph.check(running["OUTPUT_RUNNING_VAR_DESC"], 0.75 * bias + 0.25 * variance)


def test_refusals(cuda):
    def refusal(action):
        with pytest.raises(Refusal) as caught:
            action(Graph(cuda))
        return ": ".join(caught.value.args)

    def unwritten(graph):
        graph.pointwise("NEG", [graph.virtual(X)], graph.output(X))
        graph.plan()

    def circular(graph):
        a, b = graph.virtual(X), graph.virtual(X)
        graph.pointwise("NEG", [graph.pointwise("NEG", [a], b)], a)
        graph.plan()

    def without_pointer(graph):
        graph.pointers.pop(graph.pointwise("NEG", [graph.input(whole(*X))], graph.output(X)))
        pack = graph.build("VARIANT_PACK", UNIQUE_IDS=("INT64", 1), DATA_POINTERS=("VOID_PTR", 16))
        graph.call("Execute", graph.handle, graph.plan(), pack)

    for action, status, cause in [
        (unwritten, "BAD_PARAM", "nothing writes tensor 1"),
        (circular, "BAD_PARAM", "form a cycle"),
        (without_pointer, "BAD_PARAM", "no pointer for tensor 2"),
        (lambda g: g.pointwise("NEG", [g.virtual(X)], g.virtual(Y)), "BAD_PARAM", "not broadcast"),
        (lambda g: g.build("MATMUL"), "BAD_PARAM", "CUDNN_ATTR_MATMUL_COMP_TYPE is not set"),
        (lambda g: g.build("MATMUL", COMP_TYPE=("INT64", 0)), "BAD_PARAM", "CUDNN_TYPE_DATA_TYPE"),
        (lambda g: g.edge(X, X, "FP8_E4M3"), "NOT_SUPPORTED", "CUDNN_DATA_FP8_E4M3"),
        (
            lambda g: g.edge(X, X, "HALF", RAGGED_OFFSET_DESC=g.virtual(X)),
            "NOT_SUPPORTED",
            "RAGGED",
        ),
        (lambda g: g.blank("OPERATION_SIGNAL"), "NOT_SUPPORTED", "SIGNAL"),
    ]:
        assert refusal(action).startswith(status) and cause in refusal(action)
