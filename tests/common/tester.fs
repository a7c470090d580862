\ t{ CODE -> RESULTS }t stops with an error unless both sides leave the same cells.
\ It uses Core words only, and leaves the stack beneath the test alone.

64 constant t-most
create t-results t-most cells allot
variable t-base
variable t-count

: t-left ( -- n ) depth t-base @ - ;
: t-result ( n -- addr ) cells t-results + ;

\ Print both sides, with the top of the stack last.
: t-show ( i*x -- )
    ." got: " t-count @ begin dup while 1- dup t-result @ . repeat drop cr
    ." expected: " t-left 0 begin 2dup > while rot >r 1+ repeat drop
    begin dup 0 > while r> . 1- repeat drop cr ;

: t{ ( -- ) depth t-base ! ;

: -> ( i*x -- )
    t-left dup t-most > over 0< or abort" the test leaves too many cells, or takes some" t-count !
    0 begin dup t-count @ < while swap over t-result ! 1+ repeat drop ;

: }t ( i*x -- )
    t-left t-count @ - if t-show -1 abort" wrong number of results" then
    0 begin dup t-count @ < while
        2dup t-result @ - if
            begin dup while 1- dup t-result @ swap repeat drop t-show -1 abort" wrong result"
        then swap drop 1+
    repeat drop ;
