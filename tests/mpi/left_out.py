"""The MPI functions that the recorder need not record, and why."""

import re

REASONS = {
    "answers from local state": (
        r"(Comm|Win|File|Session)_get_\w+|Get_(?!accumulate)\w+|Abi_\w+|Aint_\w+|Address"
        r"|Comm_(rank|size|compare|group|remote_group|remote_size|test_inter)|Win_shared_query"
        r"|Cart_(coords|get|map|rank|shift)|Graph_(get|map)|(Cartdim|Graphdims)_get|Dims_create"
        r"|(Dist_graph|Graph)_neighbors(_count)?|Topo_test|Test_cancelled"
        r"|Initialized|Finalized|Is_thread_main|Query_thread|Wtime|Wtick"
    ),
    "manages a local object": (
        r"(Type|Group|Info|Op|Status|Attr|Keyval|Errhandler|Error|Grequest)_\w+"
        r"|\w+_(attr|keyval|errhandler)|\w+_set_(name|info)|(Add|Remove)_error_\w+"
        r"|Register_datarep|File_seek"
    ),
    "works on local memory": (
        r"(Pack|Unpack)\w*|Reduce_local|(Alloc|Free)_mem|Win_(attach|detach)"
        r"|Buffer_attach|\w+_attach_buffer"
    ),
    "names a port, and moves no data": r"(Open|Close)_port|(Publish|Unpublish|Lookup)_name",
    "converts a handle": r"\w+_(c2f|f2c|toint|fromint)",
    "belongs to the tool interface": r"T_\w+",
    "is a predefined callback": r"[A-Z_]+_FN\w*",
}


def is_left_out(function):
    name = function.removeprefix("MPI_").removesuffix("_c")
    return any(re.fullmatch(pattern, name) for pattern in REASONS.values())
