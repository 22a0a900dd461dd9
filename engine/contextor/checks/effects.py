"""Tell an expression that computes a value from one that is written for its effect."""

import ast

_ACTION_NAMES = """
    print pprint setattr delattr exec exit quit help breakpoint append appendleft extend extendleft
    insert remove clear sort reverse update add discard subtract rotate setdefault shuffle seed
    heapify heappush insort difference_update intersection_update move_to_end fill fill_diagonal
    write writelines writerow writerows writeheader write_text write_bytes dump flush close seek
    truncate save savez savetxt savefig to_excel to_parquet to_pickle to_sql to_csv tofile
    mkdir makedirs rmdir removedirs rmtree unlink touch chmod chown chdir symlink symlink_to utime
    copy2 copyfile copytree move make_archive unpack_archive extractall urlretrieve system kill
    terminate check_call sleep start stop wait send sendall put click send_keys quit destroy pack
    commit rollback execute executemany executescript raise_for_status add_argument set_defaults
    print_help print_exc debug info warning warn error critical exception basicConfig setLevel
    addHandler setFormatter filterwarnings simplefilter register setrecursionlimit setlocale show
    plot scatter hist bar barh pie legend grid imshow axhline axvline annotate boxplot __init__
"""
_ACTIONS = frozenset(_ACTION_NAMES.split())
_ACTING_CALLS = ("os.rename", "os.replace", "os.environ.pop", "shutil.copy", "webbrowser.open")
_PLOT_VALUES = ("plt.subplots", "plt.gca", "plt.gcf")
_COMPUTING_MODULES = ("np.append", "np.insert", "np.sort", "np.add", "np.subtract")


def computes_a_value(node: ast.expr) -> bool:
    if isinstance(node, ast.Await):
        return computes_a_value(node.value)
    if not isinstance(node, ast.Call):
        return not isinstance(node, ast.Yield | ast.YieldFrom | ast.NamedExpr)
    callee = ast.unparse(node.func)
    last = callee.rpartition(".")[2]
    keywords = {keyword.arg for keyword in node.keywords}
    if callee in (*_PLOT_VALUES, *_COMPUTING_MODULES) or keywords & {"capture_output", "stdout"}:
        return True
    is_action = (
        last in _ACTIONS
        or callee in _ACTING_CALLS
        or "inplace" in keywords
        or callee.startswith(("plt.", "subprocess.run", "subprocess.call"))
        or (last.startswith("set_") and last != "set_index")
    )
    return not is_action
