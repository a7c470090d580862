\ Internal: compile the step from a structure's address to that of a field's content.
: (field-address,) ( offset locate -- ) swap lit, postpone + compile, ;

\ Internal: define a field. Locate ( addr1 -- addr2 ) leads from its place to its content, which the others get.
: (value-field) ( n1 size locate fetch store add "name" -- n2 )
    {: size locate fetch store add :} size cell min naligned {: offset :}
    : offset locate (field-address,) fetch compile, postpone ; latestnt
    :noname postpone drop offset locate (field-address,) postpone ;
    align here store , add , fetch ['] perform = if ['] @ ['] ! else ['] n/a dup then swap , , ['] noop ,
    noname to-class: latestxt swap make-latest set-to  offset size + ;

\ Internal: define a field whose +TO applies an operator.
: (number-field) ( n1 size fetch store operator "name" -- n2 )
    {: fetch store operator :} ['] noop fetch store
    :noname ]] dup >r [[ fetch compile, operator compile, postpone r> store compile, postpone ;
    (value-field) ;

\ Internal: fetch a signed byte.
: (sc@) ( addr -- n ) c@ c>s ;

\ Internal: fetch two floats.
: (z@) ( addr -- ) ( F: -- r1 r2 ) dup f@ float+ f@ ;

\ Internal: store two floats.
: (z!) ( addr -- ) ( F: r1 r2 -- ) dup float+ f! f! ;

\ Internal: add two pairs of floats.
: (z+) ( F: r1 r2 r3 r4 -- r5 r6 ) frot f+ frot frot f+ fswap ;

\ Define a field that gives a cell, which TO and +TO change.
: value: ( n1 "name" -- n2 ) 8 ['] @ ['] ! ['] + (number-field) ;

\ Define a field that gives an unsigned byte, which TO and +TO change.
: cvalue: ( n1 "name" -- n2 ) 1 ['] c@ ['] c! ['] + (number-field) ;

\ Define a field that gives 16 unsigned bits, which TO and +TO change.
: wvalue: ( n1 "name" -- n2 ) 2 ['] w@ ['] w! ['] + (number-field) ;

\ Define a field that gives 32 unsigned bits, which TO and +TO change.
: lvalue: ( n1 "name" -- n2 ) 4 ['] l@ ['] l! ['] + (number-field) ;

\ Define a field that gives a signed byte, which TO and +TO change.
: scvalue: ( n1 "name" -- n2 ) 1 ['] (sc@) ['] c! ['] + (number-field) ;

\ Define a field that gives 16 signed bits, which TO and +TO change.
: swvalue: ( n1 "name" -- n2 ) 2 ['] sw@ ['] w! ['] + (number-field) ;

\ Define a field that gives 32 signed bits, which TO and +TO change.
: slvalue: ( n1 "name" -- n2 ) 4 ['] sl@ ['] l! ['] + (number-field) ;

\ Define a field that gives a double, which TO and +TO change.
: 2value: ( n1 "name" -- n2 ) 16 ['] 2@ ['] 2! ['] d+ (number-field) ;

\ Define a field that gives a float, which TO and +TO change.
: fvalue: ( n1 "name" -- n2 ) 8 ['] f@ ['] f! ['] f+ (number-field) ;

\ Define a field that gives a single-precision float, which TO and +TO change.
: sfvalue: ( n1 "name" -- n2 ) 4 ['] sf@ ['] sf! ['] f+ (number-field) ;

\ Define a field that gives a double-precision float, which TO and +TO change.
: dfvalue: ( n1 "name" -- n2 ) 8 ['] df@ ['] df! ['] f+ (number-field) ;

\ Define a field that gives two floats, which TO and +TO change.
: zvalue: ( n1 "name" -- n2 ) 16 ['] (z@) ['] (z!) ['] (z+) (number-field) ;

\ Define a field that gives a string, which TO replaces and +TO appends to. It must start as zero.
: $value: ( n1 "name" -- n2 ) cell ['] noop ['] $@ ['] $! ['] $+! (value-field) ;

\ Define a field ( index addr -- x ) that is an array of cells, which grows as it must. It must start as zero.
: value[]: ( n1 "name" -- n2 ) cell ['] $[] ['] @ ['] ! ['] +! (value-field) ;

\ Define a field ( index addr1 -- addr2 u ) that is such an array of strings.
: $value[]: ( n1 "name" -- n2 ) cell ['] $[] ['] $@ ['] $! ['] $+! (value-field) ;

\ Define a field that runs whatever IS gives it.
: defer: ( n1 "name" -- n2 ) cell ['] noop ['] perform ['] ! ['] n/a (value-field) ;
