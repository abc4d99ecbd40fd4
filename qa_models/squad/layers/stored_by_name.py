"""Keeps a layer's file the same, in whatever order its `build` makes the weights."""

from typing import Any

import keras


class StoredByName(keras.layers.Layer):
    """A layer whose own weights are stored in `stored_order`, which is one of `storage.orders`."""

    stored_order: tuple[str, ...] = ()

    def save_own_variables(self, store: Any) -> None:
        for place, variable in self._by_place().items():
            store[place] = variable

    def load_own_variables(self, store: Any) -> None:
        variables, places = self._by_place(), store.keys()
        if set(places) != set(variables):
            raise ValueError(f"{self.name} has {len(variables)} weights, not {len(places)}.")
        for place, variable in variables.items():
            variable.assign(store[place])

    def _by_place(self) -> dict[str, keras.Variable]:
        """Returns the weights by their numbers in a file. Any that a subclass adds keep theirs."""
        made: dict[str, keras.Variable] = {}
        super().save_own_variables(made)
        named = {place: one for place, one in made.items() if one.name in self.stored_order}
        ordered = sorted(named.values(), key=lambda one: self.stored_order.index(one.name))
        return made | dict(zip(named, ordered, strict=True))
