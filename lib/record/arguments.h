/* RW_LIST(3, X) is X(1), X(2), X(3), for writing a call or a prototype of any MPI arity. */
#ifndef RW_RECORD_ARGUMENTS_H
#define RW_RECORD_ARGUMENTS_H

#define RW_LIST(arity, X) RW_LIST_OF(arity, X)
#define RW_LIST_OF(arity, X) RW_LIST_##arity(X)
#define RW_LIST_0(X) X(1)
#define RW_LIST_1(X) X(1)
#define RW_LIST_2(X) RW_LIST_1(X), X(2)
#define RW_LIST_3(X) RW_LIST_2(X), X(3)
#define RW_LIST_4(X) RW_LIST_3(X), X(4)
#define RW_LIST_5(X) RW_LIST_4(X), X(5)
#define RW_LIST_6(X) RW_LIST_5(X), X(6)
#define RW_LIST_7(X) RW_LIST_6(X), X(7)
#define RW_LIST_8(X) RW_LIST_7(X), X(8)
#define RW_LIST_9(X) RW_LIST_8(X), X(9)
#define RW_LIST_10(X) RW_LIST_9(X), X(10)
#define RW_LIST_11(X) RW_LIST_10(X), X(11)
#define RW_LIST_12(X) RW_LIST_11(X), X(12)
#define RW_LIST_13(X) RW_LIST_12(X), X(13)

#endif
