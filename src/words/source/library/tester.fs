\ T{ code -> results }T, with the interface of the usual Forth test harness.

variable verbose
variable #errors
variable error-xt

: error1 ( addr u -- ) type source type cr  1 #errors +! ;
' error1 error-xt !
: error ( addr u -- ) error-xt perform ;

fvariable rel-near  1e-12 rel-near f!
fvariable abs-near
true value exact?
: set-exact ( -- ) true to exact? ;
: set-near ( -- ) false to exact? ;

get-current wordlist dup >order set-current

variable start-depth
variable start-fdepth
variable cell-results
variable float-results

: cells-left ( -- n ) depth start-depth @ - ;
: floats-left ( -- n ) fdepth start-fdepth @ - ;

: agree? ( -- flag ) ( F: r1 r2 -- )
    fover fover 0e f~ exact? or if 0e f~ exit then
    fover fover rel-near f@ fnegate f~  abs-near f@ f~ or ;

: restore-depths ( i*x -- j*x )
    begin cells-left 0> while drop repeat  begin cells-left 0< while 0 repeat
    begin floats-left 0> while fdrop repeat  begin floats-left 0< while 0e repeat ;

: counts-match? ( -- flag ) cells-left cells cell-results $@len =  floats-left floats float-results $@len = and ;

: results-match? ( i*x -- flag )
    true  cell-results $@ bounds ?do swap i @ = and cell +loop
    float-results $@ bounds ?do i f@ agree? and float +loop ;

set-current

: t{ ( -- ) depth start-depth !  fdepth start-fdepth ! ;

: -> ( i*x -- )
    cell-results $free  float-results $free
    begin cells-left 0> while cell cell-results $+!len ! repeat
    begin floats-left 0> while float float-results $+!len f! repeat ;

: }t ( i*x -- )
    counts-match? if results-match? 0= if s" INCORRECT RESULT: " error then
    else s" WRONG NUMBER OF RESULTS: " error then
    restore-depths ;

: testing ( "text" -- ) verbose @ if source type cr then postpone \ ;

previous
