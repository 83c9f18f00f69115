"""The kernel with a vector for each row, and a byte of it for each lane.

Every instruction then serves all the lanes, which is several times as fast once they are full. It
takes only small violations, and only whole blocks of steps. The step is compiled for each matrix,
so it has no loop over rows, and spends nothing on zeros.

kernel    Which tasks it takes, and its loop over blocks, which are kept or undone lane by lane.
step      One error in every lane.
lookups   Reading a table for every lane at once.
"""
