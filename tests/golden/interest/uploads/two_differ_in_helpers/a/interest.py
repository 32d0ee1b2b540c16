from growth import *
