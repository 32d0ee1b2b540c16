import pytest


@pytest.mark.public
@pytest.mark.points(1)
def test_paying_in(student):
    """An account of 250 holds 280 after 30 is paid in."""
    account = student.Account(250)
    account.add(30)
    assert account.cents == 280


@pytest.mark.public
@pytest.mark.points(2)
def test_account(student):
    """An account of 250 can pay 20, but not 999."""
    account = student.Account(250)
    account.take(20)
    assert account.cents == 230
    with pytest.raises(student.Overdrawn):
        account.take(999)


# Hidden, since it is not marked public. `rng` gives the whole class the same numbers.
@pytest.mark.points(4)
def test_two_accounts(student, rng):
    """Each account keeps its own money."""
    first, second, amount = rng.integers([500, 100, 1], [900, 400, 99]).tolist()
    payer, payee = student.Account(first), student.Account(second)
    payer.take(amount)
    payee.add(amount)
    assert payer.cents == first - amount
    assert payee.cents == second + amount


@pytest.mark.points(3)
def test_the_last_cent(student, rng):
    """One cent too many is refused and changes nothing, and the last cent can be taken."""
    cents = int(rng.integers(100, 900))
    account = student.Account(cents)
    with pytest.raises(student.Overdrawn):
        account.take(cents + 1)
    assert account.cents == cents
    account.take(cents)
    assert account.cents == 0
