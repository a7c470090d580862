\ What every random program starts with. The cells from `v0` to `floats0` are compared afterwards,
\ then the floats from there to `pointer`.
variable v0  variable v1  variable v2  variable trace  variable fuel
3 value x0  -7 value x1
create table  here 20 cells dup allot erase
create floats0  here 4 cells dup allot erase
variable pointer  v1 pointer !

: note ( x -- ) trace @ 31 * + trace ! ;
: fnote ( F: r -- ) fdup f>s note floats0 f! ;
: more? ( -- flag ) fuel @ 0> dup if -1 fuel +! then ;
: bail ( flag -- ) if r> drop then ;
: run ( i*x xt -- j*x ) execute ;
: field ( offset "name" -- ) create , does> @ + ;
: fixed ( x "name" -- ) create , does> @ ;
: array ( addr "name" -- ) create , does> @ swap 15 and cells + ;
: plain ( "name" -- ) create 0 , does> ;
8 field >second  3 field >odd  12 fixed twelve  table array item  plain z
