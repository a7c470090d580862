\ Words that rearrange the data stack.

t{ 1 2 3 rot -> 2 3 1 }t
t{ 1 2 3 -rot -> 3 1 2 }t
t{ 1 2 tuck -> 2 1 2 }t
t{ 0 ?dup 5 ?dup -> 0 5 5 }t
t{ 1 2 3 4 2swap 2over -> 3 4 1 2 3 4 }t
t{ 7 8 9 2 pick -> 7 8 9 7 }t
t{ 6 7 8 9 3 roll -> 7 8 9 6 }t
t{ 6 7 0 roll -> 6 7 }t
t{ 5 5 depth -> 5 5 2 }t
