\ Sorts the lines of standard input with C's qsort and a comparison written in Forth.
\     pathforth examples/sort.fs -e 'main bye' < words.txt

extern: void qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *));

\ Each line is two cells in data space: its length and its address.
2 cells constant /line

\ Capitals come first only where the lines are otherwise equal.
: compare-lines ( line1 line2 -- n )
    {: a b :}  a 2@ b 2@ capscompare  ?dup 0= if  a 2@ b 2@ compare  then ;

' compare-lines callback: int alphabetical(const void *a, const void *b);

: line, ( addr u -- )  here 2!  /line allot ;

: split-lines ( addr u -- lines count )
    align here >r
    begin dup while  2dup 10 scan  2swap 2 pick - line,  1 /string 0 max  repeat 2drop
    r> here over - /line / ;

: main ( -- )
    stdin slurp-fid split-lines  2dup /line alphabetical qsort
    /line * bounds ?do  i 2@ type cr  /line +loop ;
