\ Steer the snake with the arrow keys; q gives up.
\     pathforth examples/snake.fs -e 'main bye'

30 constant width
16 constant height
width height * constant squares
120 constant milliseconds/step

squares buffer: occupied
\ The squares of the snake, in a ring that the head and the tail count along.
squares cells buffer: ring
variable head   variable tail   variable heading   variable food

: segment ( u -- addr )  squares mod cells ring + ;
: draw ( c square -- )  width /mod swap 2* swap at-xy emit ;
: occupy ( c square -- )  true over occupied + c!  draw ;
: score ( -- u )  head @ tail @ - ;

: wall? ( square -- flag )  width /mod  1 height 1- within  swap 1 width 1- within  and 0= ;
: draw-walls ( -- )  squares 0 do  i wall? if  '#' i occupy  then  loop ;

: serve ( square -- )  dup food !  '*' swap draw ;
: free-square ( -- square )  begin  squares random  dup occupied + c@ while  drop  repeat ;

: grow ( square -- )  1 head +!  dup head @ segment !  'o' swap occupy ;
: shrink ( -- )  tail @ segment @  false over occupied + c!  bl swap draw  1 tail +! ;

: turn ( step -- )  dup heading @ + if  heading !  else  drop  then ;

\ Takes at most one key for each step, so that a quick double turn works.
: steer ( -- go-on? )
    ekey? 0= if  true exit  then
    ekey case
        k-left of  -1 turn  endof      k-right of  1 turn  endof
        k-up of  width negate turn  endof      k-down of  width turn  endof
        'q' of  false exit  endof
    endcase true ;

: won? ( -- flag )  score 1+  width 2 - height 2 - *  = ;

: advance ( -- go-on? )
    head @ segment @ heading @ +
    dup food @ <> if  shrink  then
    dup occupied + c@ if  drop  tail @ 1- tail !  false exit  then
    dup grow  food @ = if  won? if  false exit  then  free-square serve  then  true ;

: start ( -- )
    page  occupied squares erase  draw-walls  seed-init
    -1 head !  0 tail !  1 heading !
    height 2/ width * 3 +  dup grow  5 + serve ;

: main ( -- )
    start
    begin  steer while  advance while  0 height at-xy  milliseconds/step ms  repeat then
    0 height at-xy ." Score: " score . cr ;
