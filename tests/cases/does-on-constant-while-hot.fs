\ DOES> changes a constant that a running loop reaches through a deferred word.
: doubled does> @ 2* ;
defer d
: t 0 20000 0 do d + i 15000 = if doubled then loop . cr ;
10 constant x  ' x is d  t bye
