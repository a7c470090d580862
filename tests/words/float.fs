\ Floats: arithmetic, memory, and conversion to and from text.
fvariable cellar
: bits ( F: r -- ) ( -- x ) cellar f! cellar @ ;
: near? ( F: r1 r2 -- ) 1e-14 f~abs ;
create digits 40 allot
: shown ( u -- addr u n negative finite ) digits swap 2dup represent ;
: digits= ( addr u -- n negative finite flag ) dup shown 2>r >r str= r> 2r> 3 roll ;
: field= ( addr u places least -- flag ) third -rot f>str-rdp str= ;

t{ 0.1e bits 1e23 bits 4.9e-324 bits -> $3FB999999999999A $44B52D02C7E14AF6 1 }t
t{ 9007199254740993e bits 9007199254740993.0000001e bits - -> -1 }t
t{ s" 1+2" >float 100e f= s"  " >float f0= s" 1 2" >float s" ." >float -> true true true true false false }t

t{ nan f0= nan f0<> nan f0< nan f0> nan f0<= nan f0>= -> false true false false false false }t
t{ 0e -0e 0e f~ 1e 1e 0e f~ 1e 1.05e 0.1e f~ 100e 105e -0.01e f~ 100e 105e -0.1e f~ -> false true true false true }t
t{ -7e 2e fmod f>s -7e 2e frem f>s 3e -0e fcopysign f>s -> 1 -1 -3 }t
t{ 3e f2* f2/ f**2 1/f 1/f 2 fm* 3 fm/ 5 2 fm*/ f>s -> 15 }t
t{ 1e 2e 3e 4e ffourth fdepth f>s f>s f>s f>s f>s -> 5 1 4 3 2 1 }t
t{ 1e 2e fclearstack fdepth -> 0 }t
t{ : aside f>r fr@ fr> f+ ; 2e aside f>s -> 4 }t

t{ -2.9e f>d 1e30 f>d -> -2. 1000000000000000019884624838656. }t
t{ -5. d>f f>s 0 1 d>f 18446744073709551616e f= -1 0 d>f f0> -> -5 true true }t

t{ pi 6e f/ fsin 0.5e near? pi 3e f/ fcos 0.5e near? pi 4e f/ ftan 1e near? -> true true true }t
t{ 0e fsincos f>s f>s -> 1 0 }t
t{ 2e fsincos 2e fcos f= 2e fsin f= -> true true }t
t{ 1e fasin f2* pi near? -1e facos pi near? 1e fatan 4 fm* pi near? 0e -1e fatan2 pi near? -> true true true true }t
t{ 0.5e fsinh fasinh 0.5e near? 2e fcosh facosh 2e near? 0.5e ftanh fatanh 0.5e near? -> true true true }t
t{ 2e fexp fln 2e near? 1e-20 fexpm1 flnp1 1e-20 f= 3e falog flog 3e near? 2e 10e f** f>s -> true true true 1024 }t

t{ 1.5e fconstant half-more half-more 1.5e f= -> true }t
t{ 1e fvalue total : add +to total ; 2e add 4e +to total total f>s 5e to total total f>s -> 7 5 }t
t{ : literal-float [ 2e fsqrt ] fliteral ; literal-float 2e fsqrt f= -> true }t
t{ 0.1e cellar sf! cellar l@ 2e cellar df! 1e cellar f+! cellar df@ f>s -> $3DCCCCCD 3 }t
t{ 1 sfaligned 1 dfaligned 3 sfloats 3 dfloats 0 sfloat+ 0 float+ -> 4 8 12 24 4 8 }t

create vector 1e f, 2e f, 3e f, 4e f,
t{ vector 16 vector float+ 8 2 v* f>s -> 11 }t
t{ 10e vector 8 vector 2 floats + 8 2 faxpy vector 3 floats + f@ f>s -> 24 }t

t{ 9.9996e s" 1000" digits= -> 2 false true true }t
t{ -0.00125e s" 13" digits= -> -2 true true true }t
t{ 2.5e s" 2" digits= -> 1 false true true }t
t{ 0.1e s" 1000000000000000055511151" digits= -> 0 false true true }t
t{ -inf s" -infinity " digits= -> 0 true false true }t
t{ 1e digits -1 ' represent catch nip nip fclearstack -> -24 }t

t{ 123.456e s"  123.46" 2 1 field= -> true }t
t{ -0.5e s" -.50" 2 1 field= -> true }t
t{ 0.004e s" 4.000E-3" 2 1 field= -> true }t
t{ 999999.9e s" 1.00E6" 1 1 field= -> true }t
t{ 1e100 s" 1E100" 1 1 field= 1e100 s" ***" 1 1 field= -> true true }t
t{ precision 4 set-precision precision -> 15 4 }t
t{ 12.344e f$ scratch s" 1234" str= -> 2 true }t
t{ s" max-float" environment? fdup f2* inf f= inf f< -> true true true }t
t{ fdepth -> 0 }t
