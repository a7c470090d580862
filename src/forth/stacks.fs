\ Make a stack of cells. It grows as it must, so n is only a hint.
: stack ( n -- stack ) drop align here 0 , ;

\ Define a word that gives a new stack.
: stack: ( n "name" -- ) drop variable ;

\ Internal: put x into a stack, before the item at an offset.
: (insert-item) ( x offset stack -- )
    0 over >stack $@ rot /string cell - over dup cell+ rot move ! ;

\ Put x at the bottom of a stack.
: >back ( x stack -- ) 0 swap (insert-item) ;

\ Take the bottom item from a stack; zero if it is empty.
: back> ( stack -- x ) dup $@len if dup $@ drop @ swap 0 cell $del else drop 0 then ;

\ Put x1 beneath each x2 in a stack.
: +after ( x1 x2 stack -- )
    {: new old items :} items $@len begin dup while
        cell - dup items $@ drop + @ old = if new over items (insert-item) then
    repeat drop ;

\ Remove each x from a stack.
: -stack ( x stack -- )
    {: old items :} items $@ over -rot bounds ?do i @ old <> if i @ over ! cell+ then cell +loop
    items $@ drop - items $!len ;

\ Replace the items of a stack; xn becomes its top.
: set-stack ( x1 ... xn n stack -- )
    over depth 3 - u> -4 and throw  swap cells over $!len
    $@ begin dup while cell - rot third third + ! repeat 2drop ;

\ The items of a stack, its top last.
: get-stack ( stack -- x1 ... xn n ) $@ dup >r bounds ?do i @ cell +loop r> cell/ ;
