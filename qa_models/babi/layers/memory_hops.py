"""The memory's passes over the story."""

from typing import Any

import keras
from keras import KerasTensor as Tensor
from keras import ops

from qa_models.babi.layers import hop_loop
from qa_models.babi.layers.parts import affine, join, rms


@keras.saving.register_keras_serializable(package="qa_models")
class MemoryHops(keras.layers.Layer):
    """Passes over the sentences a few times with one set of weights.

    What one sentence says reaches another in two ways. Gated sums run along the story in both
    directions, as in a query-reduction network, and know its order. The words' cells link the
    sentences that share a word, wherever they stand and whatever the word is.

    Each sentence `s` has a query `q[s]`, which starts as `first_query(x[0])`. Each named map is
    affine, and one hop is:

        read[s]     = [sum over c of picks[s, r, c] cell[c], for each role r]
        a[s], b[s]  = mix([x[s]; q[s]; read[s]])
        u[s]        = a[s] * tanh(b[s])
        z[s], g[s]  = sigmoid(gate(u[s])), tanh(value(u[s]))
        fore[s]     = (1 - z[s]) fore[s - 1] + z[s] g[s]    with the first half of z and of g
        back[s]     = (1 - z[s]) back[s + 1] + z[s] g[s]    with the second half
        seen[s]     = [u[s]; fore[s - 1]; back[s + 1]]
        q[s]       <- rms(q[s] + query(seen[s]))
        received[c] = rms(sum over s and r of picks[s, r, c] write(seen[s])[r])
        o[c], n[c]  = update([cell[c]; received[c]])
        cell[c]    <- (1 - sigmoid(o[c])) cell[c] + sigmoid(o[c]) tanh(n[c])

    `z` has one gate for each head, shared by that head's units, and is 0 outside the statements.
    After the last hop, with `read` taken from the final cells:

        context     = rms(context([fore[last]; back[0]; q[0]; x[0]; read[0]]))

    Args:
        hops: How many passes there are.
        heads: Gates in each direction. Twice this must divide `units`.
        plain: Whether to run the equations as written, in place of the tuned form.

    Call arguments:
        x: The sentences, `(batch, story, units)`. The question is sentence 0.
        picks: Each role's weights over the cells, `(batch, story, roles, cells)`. Zeros at padding.
        cells: What the cells hold at first, `(batch, cells, cell_size)`.
        statements: A mask, `(batch, story)`, which is false for the question too.

    Returns:
        The context, `(batch, units)`; the cells; and each hop's widest gate at each sentence,
        `(batch, hops, story)`, through which no gradient flows.

    Example:
        >>> x, picks, cells = np.ones((1, 3, 32)), np.ones((1, 3, 4, 5)) / 5, np.ones((1, 5, 8))
        >>> context, cells, gates = MemoryHops(4, 4)(x, picks, cells, np.arange(3)[None] > 0)
    """

    def __init__(self, hops: int, heads: int, plain: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.hops, self.heads, self.plain = hops, heads, plain

    def build(self, x_shape: Any, picks_shape: Any, cells_shape: Any) -> None:
        units, size = x_shape[-1], cells_shape[-1]
        slots = picks_shape[2] * size
        if units % (2 * self.heads):
            raise ValueError(f"Twice the heads ({self.heads}) must divide the units ({units}).")
        self.first_query = affine(units, units, "first_query")
        self.mix = affine(2 * units + slots, 2 * units, "mix")
        # Gates start nearly shut, so that the start of a story reaches its end.
        self.gate = affine(units, 2 * self.heads, "gate", first_bias=-2.0)
        self.value = affine(units, units, "value")
        self.query = affine(2 * units, units, "query")
        self.write = affine(2 * units, slots, "write")
        self.update = affine(2 * size, 2 * size, "update")
        self.context = affine(3 * units + slots, units, "context")

    def call(
        self, x: Tensor, picks: Tensor, cells: Tensor, statements: Tensor, training: bool = False
    ) -> tuple[Tensor, Tensor, Tensor]:
        keep = ops.cast(statements, x.dtype)[:, :, None]
        q = self.first_query(x[:, :1]) + ops.zeros_like(x)
        if self.plain:
            widest = []
            for _ in range(self.hops):
                q, cells, ends, z = self.hop(x, q, picks, cells, keep)
                widest.append(ops.max(z, axis=-1))
            gates = ops.stop_gradient(ops.stack(widest, axis=1))
        else:
            q, cells, ends, gates = hop_loop.run(self, x, q, picks, cells, keep, training)
        asked = _read(picks[:, :1], cells)[:, 0]
        return rms(self.context(join(ends, q[:, 0], x[:, 0], asked))), cells, gates

    def hop(
        self, x: Tensor, q: Tensor, picks: Tensor, cells: Tensor, keep: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Returns each sentence's next query, the next cells, the sums' ends and the gates."""
        a, b = ops.split(self.mix(join(x, q, _read(picks, cells))), 2, axis=-1)
        u = a * ops.tanh(b)  # (batch, story, units)

        z = ops.sigmoid(self.gate(u)) * keep  # (batch, story, 2 * heads)
        z_forward, z_backward = ops.split(ops.repeat(z, u.shape[-1] // z.shape[-1], -1), 2, -1)
        g_forward, g_backward = ops.split(ops.tanh(self.value(u)), 2, axis=-1)
        earlier, forward_end = _gated_sum(z_forward, g_forward, reverse=False)
        later, backward_end = _gated_sum(z_backward, g_backward, reverse=True)
        seen = join(u, earlier, later)  # (batch, story, 2 * units)

        batch, story, roles, _ = ops.shape(picks)
        messages = ops.reshape(self.write(seen), (batch, story, roles, cells.shape[-1]))
        received = rms(ops.einsum("bsrc,bsrk->bck", picks, messages), floor=1.0)
        opening, new = ops.split(self.update(join(cells, received)), 2, axis=-1)
        cells = (1 - ops.sigmoid(opening)) * cells + ops.sigmoid(opening) * ops.tanh(new)
        return rms(q + self.query(seen)), cells, join(forward_end, backward_end), z

    def compute_output_shape(self, x_shape: Any, cells_shape: Any) -> Any:
        batch, story, units = x_shape
        return (batch, units), tuple(cells_shape), (batch, self.hops, story)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"hops": self.hops, "heads": self.heads, "plain": self.plain}


def _read(picks: Tensor, cells: Tensor) -> Tensor:
    """Returns what each sentence's roles find in the cells, side by side."""
    return join(*ops.unstack(ops.einsum("bsrc,bck->bsrk", picks, cells), axis=2))


def _gated_sum(z: Tensor, g: Tensor, reverse: bool) -> tuple[Tensor, Tensor]:
    """Runs `h = (1 - z) h' + z g`. Returns the `h'` that meets each sentence, and the last `h`."""

    def step(previous: Tensor, sentence: Tensor) -> tuple[Tensor, Tensor]:
        z, g = ops.split(sentence, 2, axis=-1)
        return (1 - z) * previous + z * g, previous

    sentences = ops.transpose(join(z, g), (1, 0, 2))
    last, met = ops.scan(step, ops.zeros_like(g[:, 0]), sentences, reverse=reverse)
    return ops.transpose(met, (1, 0, 2)), last
