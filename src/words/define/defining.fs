\ Define a word that gives the address of u zero bytes.
: buffer: ( u "name" -- ) create here swap dup allot erase ;

\ The same as VARIABLE.
: user ( "name" -- ) variable ;

\ The same as VARIABLE.
: avariable ( "name" -- ) variable ;

\ The same as CONSTANT.
: aconstant ( addr "name" -- ) constant ;
