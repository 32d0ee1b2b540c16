#!/usr/bin/env python
# coding: utf-8

# # Compound interest
# 
# Each year, a savings account pays interest on all that is in it, earlier interest included. At 10%, a deposit of 100
# is 110.00 after one year and 121.00 after two.
# 
# Write `balance` and `years_to_double` in `interest.py`.
# 
# ## Marked by a person
# 
# **Why** (5 points). Why does interest compound?
# 
# - Explains: 5
# 
# **Style** (2 points). 
# 
# - Clear: 2
# 
# Write your answers at the end of `interest.py`, between the triple quotes.

# ## Working in this notebook
# 
# Run the next cell once, then the others from top to bottom. Replace each `raise NotImplementedError` with your code, run
# that cell, and then run the checks below it. Where the text above names your `.py` file, use these cells. Add as many
# cells as you like. To hand in, save the notebook (in Colab: File, Download, Download .ipynb).
# 
# The checks are worth 10 points. The public ones, which you can run yourself, carry 2 of them.
# Hidden checks carry the rest: they try other inputs, and the cases that the docstrings name.
# 
# 
# Each check may use 10 seconds of computing and 1024 MB of memory.

# In[ ]:


#@title Run this cell first. It sets up the checks.
import base64, io, runpy, tempfile, zipfile
_folder = tempfile.mkdtemp()
zipfile.ZipFile(io.BytesIO(base64.b64decode(""))).extractall(_folder)
_tools = runpy.run_path(_folder + "/_notebook_tools.py")
_tools["prepare"]()
run_checks, explore, score_check = _tools["run_checks"], _tools["explore"], _tools["score_check"]


# In[ ]:


import math


# In[ ]:


def balance(deposit, rate, years):
    """What `deposit` has grown to after a whole number of `years`, at a yearly `rate` such as 0.05."""
    # YOUR CODE HERE
    return deposit * math.pow(1 + rate, years)


# In[ ]:


run_checks("test_two_years")


# In[ ]:


def years_to_double(rate):
    """The number of whole years until a deposit has at least doubled. Raises ValueError unless `rate` is above 0."""
    # YOUR CODE HERE
    if rate <= 0:
        raise ValueError("no")
    return max(1, math.ceil(math.log(2) / math.log(1 + rate)))


# In[ ]:


run_checks("test_doubling_at_ten_percent")


# In[ ]:


# Why. Why does interest compound?
ANSWER_WHY = r"""
YOUR ANSWER HERE
"""

