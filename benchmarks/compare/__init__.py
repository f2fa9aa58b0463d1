"""Times Keel beside other array libraries: ./dev compare --help"""
