def act(view):
    return view.legal.argmax(axis=1)
