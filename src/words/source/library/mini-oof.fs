\ Objects with the interface of Gforth's mini-oof.fs.
\
\ class:   | object size | class size | method ... |
\ object:  | class | variable ... |

create object  cell , 2 cells ,

: class ( parent -- parent class-size object-size ) dup cell+ @ over @ ;

: method ( class-size object-size "name" -- class-size' object-size )
    swap create dup , cell+ swap  does> ( object body -- object ) @ over @ + perform ;

: var ( object-size size "name" -- object-size' ) +field ;

: end-class ( parent class-size object-size "name" -- )
    create , { parent size } size ,
    size 2 cells +do  i parent cell+ @ < if parent i + @ else ['] noop then ,  cell +loop ;

: (method-slot) ( class "method" -- addr ) ' >body @ + ;

: defines ( xt class "method" -- ) (method-slot) ! ;

: new ( class -- object ) align here over @ allot tuck ! ;

: :: ( class "method" -- ) (method-slot) @ compile, ;
