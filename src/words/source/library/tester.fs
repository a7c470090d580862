\ T{ code -> results }T, with the interface of the usual Forth test harness.

base @ decimal

variable verbose
variable #errors
variable error-xt

: error1 ( addr u -- ) type source type cr ;
' error1 error-xt !
: error ( addr u -- ) 1 #errors +!  error-xt perform ;

true constant has-floating
true constant has-floating-stack

fvariable rel-near  1e-12 rel-near f!
fvariable abs-near
true value exact?
: set-exact ( -- ) true to exact? ;
: set-near ( -- ) false to exact? ;

: fexactly= ( -- flag ) ( F: r1 r2 -- ) 0e f~ ;
: fabs= ( -- flag ) ( F: r1 r2 -- ) abs-near f@ f~ ;
: frel= ( -- flag ) ( F: r1 r2 -- ) rel-near f@ fnegate f~ ;
: fnearly= ( -- flag ) ( F: r1 r2 -- ) fover fover fexactly=  fover fover frel= or  fabs= or ;
: fconf= ( -- flag ) ( F: r1 r2 -- ) exact? if fexactly= else fnearly= then ;

get-current wordlist dup >order set-current

variable start-depth
variable start-fdepth
\ What the code left, its top item last. Each is taken away when it has been compared.
variable cell-results
variable float-results
\ What is wrong with this test, which is reported once, at its end.
variable wrong-result
variable wrong-count
\ How many items the code took from beneath the test, as numbers up to zero.
variable cells-taken
variable floats-taken

: cells-left ( -- n ) depth start-depth @ - ;
: floats-left ( -- n ) fdepth start-fdepth @ - ;

set-current

: empty-stack ( i*x -- j*x )
    begin cells-left 0> while drop repeat  begin cells-left 0< while 0 repeat
    begin floats-left 0> while fdrop repeat  begin floats-left 0< while 0e repeat ;

: t{ ( -- ) depth start-depth !  fdepth start-fdepth ! ;

: -> ( i*x -- )
    wrong-result off  wrong-count off
    cells-left 0 min cells-taken !  floats-left 0 min floats-taken !
    cells-left 0 max cell-results set-stack
    floats-left 0 max floats float-results $!len
    float-results $@ begin dup while float - 2dup + f! repeat 2drop ;

\ Compare the next cell or float, from the top.
: xtester ( x -- )
    cells-left 0> 0= if wrong-count on exit then
    cell-results $@len 0= if drop wrong-count on exit then
    cell-results stack> <> wrong-result @ or wrong-result ! ;
: ftester ( F: r -- )
    floats-left 0> 0= if wrong-count on exit then
    float-results $@len 0= if fdrop wrong-count on exit then
    float-results $@ float - tuck + f@ float-results $!len
    fconf= 0= wrong-result @ or wrong-result ! ;

\ End a test whose results have all been compared.
: ...}t ( -- )
    cells-left cells-taken @ <>  floats-left floats-taken @ <> or
    cell-results $@len or  float-results $@len or  wrong-count @ or
    if s" WRONG NUMBER OF RESULTS: " error else wrong-result @ if s" INCORRECT RESULT: " error then then
    empty-stack ;

: }t ( i*x -- ) begin cells-left 0> while xtester repeat  begin floats-left 0> while ftester repeat  ...}t ;

\ These say what the results are, with x for a cell and r for a float.
: x}t xtester ...}t ;
: r}t ftester ...}t ;
: xx}t xtester xtester ...}t ;
: xr}t ftester xtester ...}t ;
: rx}t xtester ftester ...}t ;
: rr}t ftester ftester ...}t ;
: xxx}t xtester xtester xtester ...}t ;
: xxr}t ftester xtester xtester ...}t ;
: xrx}t xtester ftester xtester ...}t ;
: xrr}t ftester ftester xtester ...}t ;
: rxx}t xtester xtester ftester ...}t ;
: rxr}t ftester xtester ftester ...}t ;
: rrx}t xtester ftester ftester ...}t ;
: rrr}t ftester ftester ftester ...}t ;
: xxxx}t xtester xtester xtester xtester ...}t ;
: xxxr}t ftester xtester xtester xtester ...}t ;
: xxrx}t xtester ftester xtester xtester ...}t ;
: xxrr}t ftester ftester xtester xtester ...}t ;
: xrxx}t xtester xtester ftester xtester ...}t ;
: xrxr}t ftester xtester ftester xtester ...}t ;
: xrrx}t xtester ftester ftester xtester ...}t ;
: xrrr}t ftester ftester ftester xtester ...}t ;
: rxxx}t xtester xtester xtester ftester ...}t ;
: rxxr}t ftester xtester xtester ftester ...}t ;
: rxrx}t xtester ftester xtester ftester ...}t ;
: rxrr}t ftester ftester xtester ftester ...}t ;
: rrxx}t xtester xtester ftester ftester ...}t ;
: rrxr}t ftester xtester ftester ftester ...}t ;
: rrrx}t xtester ftester ftester ftester ...}t ;
: rrrr}t ftester ftester ftester ftester ...}t ;

: testing ( "text" -- ) verbose @ if source type cr then postpone \ ;

previous base !
