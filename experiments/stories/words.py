"""The names in generated stories: bAbI's own, and a few more of each kind."""

PEOPLE = (
    *("Mary", "John", "Sandra", "Daniel", "Bill", "Fred", "Jeff", "Julie", "Gertrude", "Emily"),
    *("Winona", "Jessica", "Lily", "Bernhard", "Greg", "Julius", "Brian", "Sumit", "Yann"),
    *("Antoine", "Jason"),
)
PLACES = (
    *("bathroom", "bedroom", "kitchen", "garden", "office", "hallway", "park", "school", "cinema"),
    *("attic", "cellar", "orchard"),
)
THINGS = ("milk", "apple", "football", "pajamas", "kettle", "violin", "ladder", "trumpet")
SIZED = ("box", "chest", "chocolate", "container", "suitcase", "barrel", "crate")
SHAPES = ("blue square", "pink rectangle", "red sphere", "red square", "yellow square", "triangle")
COLORS = ("white", "green", "yellow", "gray", "brown", "black")
# With their plurals. One that is its own plural can stand in for any animal.
ANIMALS = {"cat": "cats", "mouse": "mice", "wolf": "wolves", "ostrich": "ostriches"} | {
    animal: animal for animal in ("sheep", "deer", "moose", "bison", "elk", "salmon")
}
GOES = ("went to", "went back to", "moved to", "journeyed to", "travelled to")
